import django
from django.conf import settings

settings.configure(
    DEBUG=False,
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
    INSTALLED_APPS=[],
)
django.setup()

from django.core.management.base import BaseCommand
from django.db import connection, models


class Page(models.Model):
    slug = models.CharField(max_length=40, unique=True)
    body = models.TextField(default="")

    class Meta:
        app_label = "wiki"


class Command(BaseCommand):
    help = "Replay the revision feed onto the current pages"

    def revisions(self, count):
        for number in range(count):
            yield f"page-{number % 10}", f"<p>Revision {number} of the handbook.</p>" * 2800

    def handle(self, *args, **options):
        Page.objects.bulk_create(Page(slug=f"page-{n}") for n in range(10))
        changed = 0
        for slug, body in self.revisions(options["count"]):
            changed += Page.objects.filter(slug=slug).update(body=body)
        self.stdout.write(f"{changed} revisions applied")


with connection.schema_editor() as editor:
    editor.create_model(Page)
Command().handle(count=1600)
