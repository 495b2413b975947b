/** Privacy rules and erasures: what they reach, and keeping every stored copy in line with them. */
@NullMarked
package io.sfmirror.privacy;

import org.jspecify.annotations.NullMarked;
