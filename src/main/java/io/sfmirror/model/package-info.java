/** Values that the other packages exchange: descriptions, rows, results and errors. */
@NullMarked
package io.sfmirror.model;

import org.jspecify.annotations.NullMarked;
