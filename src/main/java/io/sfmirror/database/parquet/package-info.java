/** A part for databases that load best from files: rows are staged as Parquet. */
@NullMarked
package io.sfmirror.database.parquet;

import org.jspecify.annotations.NullMarked;
