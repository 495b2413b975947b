/** A database that a user adds with templates and a driver alone. */
@NullMarked
package io.sfmirror.database.custom;

import org.jspecify.annotations.NullMarked;
