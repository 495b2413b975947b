/** The target over JDBC. */
@NullMarked
package io.sfmirror.target.jdbc;

import org.jspecify.annotations.NullMarked;
