/** PostgreSQL. */
@NullMarked
package io.sfmirror.database.postgresql;

import org.jspecify.annotations.NullMarked;
