/** Files in a directory or an S3 bucket, and the contents of base64 fields among them. */
@NullMarked
package io.sfmirror.files;

import org.jspecify.annotations.NullMarked;
