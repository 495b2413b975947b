/** The contents of base64 fields, as files on disk. */
@NullMarked
package io.sfmirror.files;

import org.jspecify.annotations.NullMarked;
