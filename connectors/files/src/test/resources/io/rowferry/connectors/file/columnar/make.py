"""Writes the arrow* files beside it, which the tests read. They were made with pyarrow 25.0.1."""

from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet


def moments(unit, zone=None):
    values = ["1969-12-31T23:59:59.5", "1883-11-18T12:00:00.123456", "NaT"]
    return pa.array(np.array(values, f"datetime64[{unit}]")).cast(pa.timestamp(unit, zone))


both = {
    "small": pa.array([-128, 127, None], pa.int8()),
    "float": pa.array([0.0, -0.0, float("nan")], pa.float32()),
    "money": pa.array([Decimal("-0.05"), Decimal("12.30"), None], pa.decimal128(9, 2)),
    "wide": pa.array([Decimal("-" + "9" * 28 + ".5"), Decimal(0), None], pa.decimal128(38, 10)),
    "text": pa.array(["", "😀\0", None]),
    "day": pa.array(np.array(["0007-06-05", "1582-10-10", "NaT"], "datetime64[D]")),
    "local": moments("ns"),
    "instant": moments("us", "UTC"),
    "list": pa.array([[1, None], [], None], pa.list_(pa.int64())),
    "struct": pa.array(
        [{"a": b"\xff", "b": [[0.5], []]}, {"a": None, "b": None}, None],
        pa.struct([("a", pa.binary()), ("b", pa.list_(pa.list_(pa.float64())))]),
    ),
    "map": pa.array([[("k", True), ("n", None)], [], None], pa.map_(pa.string(), pa.bool_())),
    "pairs": pa.array([[(1, "x")], [], None], pa.map_(pa.int32(), pa.string())),
}
only_parquet = {
    "unsigned": pa.array([2**64 - 1, 0, None], pa.uint64()),
    "half": pa.array(np.array([65504, -(2.0**-24), np.inf], np.float16)),
    "time": pa.array([86_399_999, 0, None], pa.time32("ms")),
    "nothing": pa.nulls(3),
}

pa.orc.write_table(pa.table(both), "arrow.orc", compression="zstd")
table = pa.table(both | only_parquet)
for name, options in {
    "brotli": dict(compression="brotli", data_page_version="2.0", write_page_checksum=True),
    "int96": dict(compression="lz4", use_deprecated_int96_timestamps=True, use_dictionary=False),
}.items():
    pa.parquet.write_table(
        table, f"arrow-{name}.parquet", store_schema=False, write_statistics=False, **options
    )

legacy = table.select(["money", "day"])
with pa.parquet.ParquetWriter("arrow-spark.parquet", legacy.schema, store_schema=False) as writer:
    writer.write_table(legacy)
    writer.add_key_value_metadata({"org.apache.spark.legacyDateTime": ""})
