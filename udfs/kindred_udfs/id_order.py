"""Keys depend on the target and on the order in which events arrived. Seeded kernels number by id instead."""

import pyarrow as pa
import pyarrow.compute as pc


def sort_keys_by_id(dictionary: pa.Table) -> pa.Array:
    """`dictionary` has the columns `key` and `id`."""
    return dictionary["key"].take(pc.sort_indices(dictionary["id"])).combine_chunks()


def renumber(table: pa.Table, column: str, sorted_keys: pa.Array) -> pa.Table:
    """Replace each key in `column` with its index in `sorted_keys`."""
    return table.set_column(table.column_names.index(column), column, pc.index_in(table[column], sorted_keys))
