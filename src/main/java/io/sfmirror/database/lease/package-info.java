/** A part for databases without locks: a lease in a table, which expires unless it is renewed. */
@NullMarked
package io.sfmirror.database.lease;

import org.jspecify.annotations.NullMarked;
