/** What init, check, status, accept, objects, fields and schema do. */
@NullMarked
package io.sfmirror.command;

import org.jspecify.annotations.NullMarked;
