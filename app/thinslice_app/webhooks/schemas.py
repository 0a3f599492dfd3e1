from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from thinslice_app.jobs.schemas import Job
from thinslice_app.predictions.schemas import Prediction


class PredictionEvent(BaseModel):
    type: Literal["prediction.succeeded", "prediction.failed", "prediction.canceled"]
    timestamp: datetime
    data: Prediction


class DomainEvent(BaseModel):
    type: Literal["domain.succeeded", "domain.failed", "domain.canceled"]
    timestamp: datetime
    data: Job
