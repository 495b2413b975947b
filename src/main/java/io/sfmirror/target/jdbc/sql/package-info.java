/** Connections, and writing and sending statements. */
@NullMarked
package io.sfmirror.target.jdbc.sql;

import org.jspecify.annotations.NullMarked;
