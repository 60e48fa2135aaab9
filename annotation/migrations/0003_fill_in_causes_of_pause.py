from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def fill_in_causes(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A rater's state did not say why they were paused, or that an excluded one was. The links and the log do."""
    database = schema_editor.connection.alias
    links = apps.get_model("challenge", "SignInLink").objects.using(database).filter(membership__role="rater")
    log = apps.get_model("challenge", "LogEntry").objects.using(database).order_by("id")
    for rater in apps.get_model("annotation", "Rater").objects.using(database).exclude(state="active"):
        link = links.filter(user=rater.user_id, membership__challenge=rater.challenge_id).order_by("id").last()
        rater.link_revoked = link is not None and link.revoked_at is not None
        entries = log.filter(challenge=rater.challenge_id, message__params__name=rater.name)
        paused, before = False, ""
        for action in entries.values_list("action", flat=True):
            if action in ("rater.paused", "rater.resumed", "rater.restored"):
                paused = action == "rater.paused" and before != "link.revoked"
            before = action
        rater.paused_by_organizer = paused or (rater.state == "paused" and not rater.link_revoked)
        rater.save(update_fields=["link_revoked", "paused_by_organizer"])


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_dismissals_and_causes_of_pause")]

    operations = [migrations.RunPython(fill_in_causes, migrations.RunPython.noop)]
