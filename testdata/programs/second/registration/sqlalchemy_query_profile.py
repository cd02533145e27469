# holder: QueryProfile|statements|listeners|engine
from sqlalchemy import create_engine, event, text

engine = create_engine("sqlite://")


class QueryProfile:
    """Counts the SQL that a block of code runs."""

    def __init__(self, bind):
        self.bind = bind
        self.statements = []
        self.active = False

    def _before(self, conn, cursor, statement, parameters, context, executemany):
        if self.active:
            self.statements.append((statement, parameters))

    def __enter__(self):
        event.listen(self.bind, "before_cursor_execute", self._before)  # leak
        self.active = True
        return self

    def __exit__(self, *exc):
        self.active = False


def store_avatar(user_id, image):
    with QueryProfile(engine) as profile, engine.begin() as conn:
        conn.execute(text("delete from avatar where id = :id"), {"id": user_id})
        conn.execute(text("insert into avatar values (:id, :image)"), {"id": user_id, "image": image})
    return len(profile.statements)


def main():
    with engine.begin() as conn:
        conn.execute(text("create table avatar (id integer primary key, image blob)"))
    queries = 0
    for upload in range(250):
        queries += store_avatar(upload % 3, bytes([upload]) * 600_000)
    print(queries, "queries")


if __name__ == "__main__":
    main()
