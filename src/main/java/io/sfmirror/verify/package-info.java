/** The command {@code verify}, which compares tables with Salesforce. */
@NullMarked
package io.sfmirror.verify;

import org.jspecify.annotations.NullMarked;
