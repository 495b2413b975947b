/** The steps of init, sync and verify, and their scheduling. */
@NullMarked
package io.sfmirror.replication;

import org.jspecify.annotations.NullMarked;
