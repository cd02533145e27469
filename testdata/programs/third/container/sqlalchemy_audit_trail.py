# holder: pending_audit|info
from sqlalchemy import LargeBinary, create_engine, event
from sqlalchemy.orm import DeclarativeBase, Mapped, Session, mapped_column


class Base(DeclarativeBase):
    pass


class Drawing(Base):
    __tablename__ = "drawing"
    id: Mapped[int] = mapped_column(primary_key=True)
    revision: Mapped[int] = mapped_column(default=0)
    data: Mapped[bytes] = mapped_column(LargeBinary, default=b"")


@event.listens_for(Session, "before_flush")
def note_changes(session, context, instances):
    pending_audit = session.info.setdefault("pending_audit", [])
    for row in session.dirty:
        pending_audit.append((row.id, row.revision, row.data))  # leak


@event.listens_for(Session, "after_commit")
def write_audit(session):
    entries = session.info.get("pending_audit", [])
    if entries and entries[-1][1] % 200 == 0:
        key, revision, data = entries[-1]
        print(f"audit: drawing {key} reached r{revision} ({len(data)} bytes)")


def autosave(session, revision):
    drawing = session.get(Drawing, revision % 4 + 1)
    drawing.revision = revision
    drawing.data = f"LINE 0 0 {revision:05d} 10\n".encode() * 16_000
    session.commit()


engine = create_engine("sqlite://")
Base.metadata.create_all(engine)
with Session(engine) as session:
    session.add_all(Drawing(id=n) for n in range(1, 5))
    session.commit()
    for revision in range(1, 601):
        autosave(session, revision)
