package io.sfmirror.support;

import static io.sfmirror.support.Requests.every;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** The runs that users meet most. Each sets up a scenario, and returns the command to run on it. */
public enum TypicalRun {
  INIT((s, accounts) -> List.of("init")),
  FIRST_SYNC(
      (s, accounts) -> {
        s.init();
        s.passHours(1);
        return List.of("sync");
      }),
  LARGE_FIRST_LOAD(
      (s, accounts) -> {
        prepareLargeLoad(s);
        return List.of("sync");
      }),
  RESUMED_LOAD(
      (s, accounts) -> {
        prepareLargeLoad(s);
        s.defaults.put("api", "soap");
        s.refuse(every("queryMore"), "SERVER_UNAVAILABLE", "Down");
        s.json("sync").exits(Exit.PARTIAL);
        s.endFault();
        s.passHours(1);
        rename(accounts, 0, "Edited in the pause");
        return List.of("sync");
      }),
  IDLE(
      (s, accounts) -> {
        s.load();
        return List.of("sync");
      }),
  EDITS_AND_DELETES(
      (s, accounts) -> {
        s.load();
        editAndDelete(accounts);
        return List.of("sync");
      }),
  FLAGGED_DELETES(
      (s, accounts) -> {
        s.defaults.put("deletes", "flag");
        s.load();
        editAndDelete(accounts);
        return List.of("sync");
      }),
  ROW_LEAVES_THE_FILTER(
      (s, accounts) -> {
        s.account("where: Name != 'Out'");
        s.load();
        rename(accounts, 0, "Out");
        rename(accounts, 1, "Edited");
        return List.of("sync");
      }),
  DAILY_RECONCILE_AND_FORMULAS(
      (s, accounts) -> {
        accounts.putField(Describes.field("Score__c:int").put("calculated", true));
        s.load();
        accounts.changeSilently(id(accounts, 0), Map.of("Score__c", "7"));
        s.db.execute("DELETE FROM {sf_account} WHERE [id] = '" + id(accounts, 1) + "'");
        accounts.setVisible(id(accounts, 2), false);
        s.passDays(1);
        return List.of("sync");
      }),
  NEW_FIELD(
      (s, accounts) -> {
        s.load();
        accounts.putField(Describes.field("Added__c:int"));
        accounts.changeSilently(id(accounts, 0), Map.of("Added__c", "7"));
        return List.of("sync");
      }),
  RETYPED_FIELD(
      (s, accounts) -> {
        s.defaults.put("reconcile", "off");
        s.load();
        accounts.putField(Describes.field("Due__c:int"));
        accounts.changeSilently(id(accounts, 0), Map.of("Due__c", "7"));
        return List.of("sync");
      }),
  WIDE_TABLE(
      (s, accounts) -> {
        s.overrideDialect("row.columns=10");
        s.load();
        editAndDelete(accounts);
        return List.of("sync");
      }),
  REJECTED_ROW(
      (s, accounts) -> {
        accounts.update(id(accounts, 0), Map.of("Due__c", "soon"));
        s.passHours(1);
        s.json("sync", "--create-missing").exits(Exit.PARTIAL);
        s.passHours(1);
        accounts.changeSilently(id(accounts, 0), Map.of("Due__c", "2026-04-01"));
        accounts.update(id(accounts, 1), Map.of("Due__c", "later"));
        return List.of("sync");
      }),
  FULL(
      (s, accounts) -> {
        s.load();
        editAndDelete(accounts);
        return List.of("sync", "--full");
      }),
  VERIFY_AND_REPAIR(
      (s, accounts) -> {
        s.load();
        accounts.changeSilently(id(accounts, 0), Map.of("Name", "No stamp moved"));
        accounts.setVisible(id(accounts, 1), false);
        return List.of("verify", "--deep", "--repair");
      });

  private final BiFunction<Scenario, OrgObject, List<String>> setUp;

  TypicalRun(BiFunction<Scenario, OrgObject, List<String>> setUp) {
    this.setUp = setUp;
  }

  /** Gives the org four accounts, plays this run's past, and returns its command line. */
  public List<String> setUp(Scenario s) {
    OrgObject accounts = s.accounts("Due__c:date");
    s.insert(accounts, 4);
    return setUp.apply(s, accounts);
  }

  private static void prepareLargeLoad(Scenario s) {
    s.defaults.put("largeExtract", "4");
    s.overrideDialect("commit.rows=1");
    s.org.limitPages(3);
    s.init();
    s.passHours(1);
  }

  /** Edits the first row, deletes the second, and deletes the third for good. */
  public static void editAndDelete(OrgObject accounts) {
    rename(accounts, 0, "Edited");
    accounts.delete(id(accounts, 1));
    accounts.hardDelete(id(accounts, 2));
  }

  private static void rename(OrgObject accounts, int row, String name) {
    accounts.update(id(accounts, row), Map.of("Name", name));
  }

  static String id(OrgObject accounts, int row) {
    return accounts.rows().get(row).get("Id");
  }
}
