/** From a checkpoint and some facts to the list of reads. Pure functions: nothing here does I/O. */
@NullMarked
package io.sfmirror.plan;

import org.jspecify.annotations.NullMarked;
