/**
 * What most commands do first: log in, make sure that it is the right org, and describe the
 * objects.
 */
@NullMarked
package io.sfmirror.preflight;

import org.jspecify.annotations.NullMarked;
