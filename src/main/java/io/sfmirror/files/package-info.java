/**
 * The key {@code blobs}: the contents of base64 fields, stored as files. Start at {@link
 * FilesFeature}.
 */
@NullMarked
package io.sfmirror.files;

import org.jspecify.annotations.NullMarked;
