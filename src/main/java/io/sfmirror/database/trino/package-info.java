/** Trino, with Iceberg tables. */
@NullMarked
package io.sfmirror.database.trino;

import org.jspecify.annotations.NullMarked;
