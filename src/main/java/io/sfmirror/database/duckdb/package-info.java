/** DuckDB. */
@NullMarked
package io.sfmirror.database.duckdb;

import org.jspecify.annotations.NullMarked;
