/** Small functions on text: stable hashes, plurals, lists, and guesses at typos. */
@NullMarked
package io.sfmirror.text;

import org.jspecify.annotations.NullMarked;
