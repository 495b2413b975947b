/** Converting rows, and streaming them into tables. */
@NullMarked
package io.sfmirror.target.jdbc.load;

import org.jspecify.annotations.NullMarked;
