/** Converting rows, and streaming them into tables. */
@NullMarked
package io.sfmirror.database.load;

import org.jspecify.annotations.NullMarked;
