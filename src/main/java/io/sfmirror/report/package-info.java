/** The results that commands give for each object, and their exit codes. */
@NullMarked
package io.sfmirror.report;

import org.jspecify.annotations.NullMarked;
