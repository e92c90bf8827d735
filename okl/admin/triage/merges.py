"""Say beforehand what a merge would cost."""

from msgspec import Struct

from okl.platform.store.session import Db
from okl.records.detectors.merging import DetectorFate, detector_fate
from okl.records.lessons.carrying import MergePlan, plan_merge
from okl.records.lessons.tables import Lesson


class MergePreview(Struct):
    merged: str
    kept: str
    plan: MergePlan
    detector: DetectorFate


def preview_merge(db: Db, lesson: Lesson, into: Lesson) -> MergePreview:
    return MergePreview(
        lesson.label, into.label, plan_merge(db, lesson, into), detector_fate(db, lesson, into)
    )
