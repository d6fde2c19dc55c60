"""Settings, read from CONCEPTPATH_* environment variables."""

from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="CONCEPTPATH_", env_ignore_empty=True)

    home: Path = Field(default_factory=lambda: user_data_path("conceptpath"))
    neo4j_uri: str | None = None
    neo4j_user: str = "neo4j"
    neo4j_password: SecretStr | None = None
    neo4j_auth_file: Path | None = None
    """Holds `user/password`, as Neo4j's image reads it."""
    api_key: SecretStr | None = None
    conceptnet_url: str = "https://s3.amazonaws.com/conceptnet/downloads/2019/edges/conceptnet-assertions-5.7.0.csv.gz"

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().absolute()

    def neo4j_auth(self) -> tuple[str, str] | None:
        if self.neo4j_auth_file:
            user, _, password = self.neo4j_auth_file.read_text("utf-8-sig").strip().partition("/")
            return user, password
        return (self.neo4j_user, self.neo4j_password.get_secret_value()) if self.neo4j_password else None
