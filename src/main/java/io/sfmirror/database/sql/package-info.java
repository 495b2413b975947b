/** Connections, and writing and sending statements. */
@NullMarked
package io.sfmirror.database.sql;

import org.jspecify.annotations.NullMarked;
