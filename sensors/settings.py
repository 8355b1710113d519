"""The `[[sensors]]` tables of the config: one model for each driver."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field


class Fixed(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    name: str
    zone: str | None = None
    driver: Literal["fixed"]
    temperature_c: float | None = None
    humidity_pct: float | None = None


class Simulated(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")
    name: str
    zone: str | None = None
    driver: Literal["simulated"]


SensorSettings = Annotated[Fixed | Simulated, Field(discriminator="driver")]
