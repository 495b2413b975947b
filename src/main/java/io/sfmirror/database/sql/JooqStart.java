package io.sfmirror.database.sql;

import io.sfmirror.threads.Threads;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;

/**
 * jOOQ loads some 900 classes for its first statement, which takes about half a second. That can
 * happen on another core while the command line and the config are read.
 */
public final class JooqStart {
  private static boolean hasStarted;

  private JooqStart() {}

  public static void inBackground() {
    Threads.daemon("start-jooq", JooqStart::complete).start();
  }

  /**
   * Comes before any other use of jOOQ. Its classes initialize one another in circles, so two
   * threads that start it at once could wait for each other forever.
   */
  static synchronized void complete() {
    if (!hasStarted) {
      hasStarted = true;
      DSL.using(SQLDialect.DEFAULT)
          .render(
              DSL.select(DSL.count())
                  .from(DSL.table(DSL.name("t")))
                  .where(DSL.field(DSL.name("id")).eq("")));
    }
  }
}
