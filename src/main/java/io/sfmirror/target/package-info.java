/** What a sync asks of any database. It says nothing of JDBC. */
@NullMarked
package io.sfmirror.target;

import org.jspecify.annotations.NullMarked;
