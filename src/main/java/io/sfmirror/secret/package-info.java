/** Credentials, and keeping them out of output. */
@NullMarked
package io.sfmirror.secret;

import org.jspecify.annotations.NullMarked;
