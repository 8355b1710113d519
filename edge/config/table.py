"""What every section of the config has in common."""

from typing import Any, get_args

from pydantic import BaseModel, ConfigDict, ValidationInfo, field_validator


class Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _plain_value(cls, value: Any, info: ValidationInfo) -> Any:
        expected = cls.model_fields[info.field_name or ""].annotation
        if isinstance(value, bool) and bool not in (expected, *get_args(expected)):
            raise ValueError("should not be true or false")  # pydantic would take it for 1 or 0
        if isinstance(value, str) and "\0" in value:
            raise ValueError("should not hold a NUL character")
        return value
