/** What formulas read, worked out from describes. */
@NullMarked
package io.sfmirror.formula;

import org.jspecify.annotations.NullMarked;
