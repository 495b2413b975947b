/** Pure functions on names: stable hashes, and guesses at typos. */
@NullMarked
package io.sfmirror.text;

import org.jspecify.annotations.NullMarked;
