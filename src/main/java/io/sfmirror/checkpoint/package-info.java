/** What is remembered about a table from one run to the next, and its stored form. */
@NullMarked
package io.sfmirror.checkpoint;

import org.jspecify.annotations.NullMarked;
