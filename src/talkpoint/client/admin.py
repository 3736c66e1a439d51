"""The client's calls for keys and deletion."""

from urllib.parse import quote

from talkpoint.client.core import CoreCalls, project_path
from talkpoint_core.contracts import admin, api


class AdminCalls(CoreCalls):
    def create_key(
        self, role: admin.Role, project: str | None = None, name: str = ""
    ) -> admin.CreatedKey:
        """Make a key for one project, or for all. Its secret cannot be read again."""
        body = {"role": role, "project": project, "name": name}
        return admin.CreatedKey(**self.call("POST", "/keys", body))

    def list_keys(self) -> list[admin.Key]:
        return admin.Keys(**self.call("GET", "/keys")).keys

    def revoke_key(self, key_id: str) -> None:
        self.call("DELETE", f"/keys/{quote(key_id, safe='')}")

    def jobs(self, project: str, limit: int | None = None) -> list[api.Job]:
        """The project's latest jobs, newest first."""
        return admin.JobList(**self.call("GET", project_path(project, "jobs"), limit=limit)).jobs

    def delete_ad(self, project: str, ad_id: str) -> admin.DeletedAd:
        return admin.DeletedAd(**self.call("DELETE", project_path(project, "ads", ad_id)))

    def delete_project(self, project: str) -> admin.DeletedProject:
        return admin.DeletedProject(**self.call("DELETE", project_path(project)))
