import threading

import django
from django.conf import settings
from django.http import JsonResponse
from django.urls import path

settings.configure(
    SECRET_KEY="dev", ROOT_URLCONF=__name__, ALLOWED_HOSTS=["testserver"], MIDDLEWARE=[f"{__name__}.AuditMiddleware"]
)
django.setup()

_local = threading.local()


def audit(action, detail):
    if not hasattr(_local, "events"):
        _local.events = []
    _local.events.append({"action": action, "detail": detail})


class AuditMiddleware:
    def __init__(self, get_response):
        self.get_response = get_response

    def __call__(self, request):
        _local.events = []
        response = self.get_response(request)
        events = getattr(_local, "events", None)
        if events:
            response["X-Last-Action"] = events[-1]["action"]
        return response


def save_document(request, pk):
    text = f"Revision of document {pk}\n" * 30_000
    audit("document.save", text)
    return JsonResponse({"id": pk, "size": len(text)})


urlpatterns = [path("documents/<int:pk>/", save_document)]

if __name__ == "__main__":
    from django.test import Client

    client = Client()
    for pk in range(200):
        assert client.post(f"/documents/{pk}/").status_code == 200
