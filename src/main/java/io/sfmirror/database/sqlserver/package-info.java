/** Microsoft SQL Server and Azure SQL. */
@NullMarked
package io.sfmirror.database.sqlserver;

import org.jspecify.annotations.NullMarked;
