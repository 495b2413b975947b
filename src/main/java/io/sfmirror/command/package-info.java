/** What init, sync, verify, check, status and objects do, after one shared preflight. */
@NullMarked
package io.sfmirror.command;

import org.jspecify.annotations.NullMarked;
