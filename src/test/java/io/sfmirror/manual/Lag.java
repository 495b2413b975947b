package io.sfmirror.manual;

import io.sfmirror.support.Scenario;

final class Lag {
  private Lag() {}

  /** Lag goes by this machine's clock, which no test can move, so the last sync is back-dated. */
  static void stopSchedule(Scenario s) {
    s.db.execute(
        "UPDATE {sfmirror_checkpoints} SET [state] = REPLACE([state], 'syncedAt\":\"20',"
            + " 'syncedAt\":\"19')");
  }
}
