/** MySQL and MariaDB. */
@NullMarked
package io.sfmirror.database.mysql;

import org.jspecify.annotations.NullMarked;
