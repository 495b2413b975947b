/** Which objects and fields are replicated, and under what names. */
@NullMarked
package io.sfmirror.objects;

import org.jspecify.annotations.NullMarked;
