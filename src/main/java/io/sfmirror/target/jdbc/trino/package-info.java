/** The target for Trino with Iceberg, which has no transactions, keys or session locks. */
@NullMarked
package io.sfmirror.target.jdbc.trino;

import org.jspecify.annotations.NullMarked;
