/** A directory or a bucket, for downloaded files and staged Parquet. */
@NullMarked
package io.sfmirror.store;

import org.jspecify.annotations.NullMarked;
