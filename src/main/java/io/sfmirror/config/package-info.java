/** Turns the YAML file into validated records. */
@NullMarked
package io.sfmirror.config;

import org.jspecify.annotations.NullMarked;
