/** The results that commands give for each object. */
@NullMarked
package io.sfmirror.report;

import org.jspecify.annotations.NullMarked;
