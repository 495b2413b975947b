package io.sfmirror.support;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.FileBody;
import io.sfmirror.simulator.OrgObject;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Like {@link TypicalRun}, with history, privacy rules, an erasure or files. */
public enum FeatureRun {
  HISTORY_FIRST_SYNC(
      s -> {
        accountsWithHistory(s);
        s.passHours(1);
        return List.of("sync", "--create-missing");
      }),
  HISTORY_TURNED_ON(
      s -> {
        OrgObject accounts = accountsWithHistory(s);
        s.defaults.remove("history");
        s.load();
        s.defaults.put("history", "true");
        TypicalRun.editAndDelete(accounts);
        return List.of("sync");
      }),
  HISTORY_EDITS_AND_DELETES(
      s -> {
        OrgObject accounts = accountsWithHistory(s);
        s.load();
        TypicalRun.editAndDelete(accounts);
        return List.of("sync");
      }),
  HISTORY_NEW_FIELD(
      s -> {
        OrgObject accounts = accountsWithHistory(s);
        s.load();
        accounts.putField(Describes.field("Added__c:int"));
        accounts.changeSilently(TypicalRun.id(accounts, 0), Map.of("Added__c", "7"));
        return List.of("sync");
      }),
  HISTORY_PRUNED(
      s -> {
        OrgObject accounts = accountsWithHistory(s);
        s.defaults.put("keepHistory", "1d");
        s.load();
        TypicalRun.editAndDelete(accounts);
        s.sync();
        s.passDays(2);
        return List.of("sync");
      }),
  HISTORY_VERIFY_AND_REPAIR(
      s -> {
        OrgObject accounts = accountsWithHistory(s);
        s.load();
        accounts.changeSilently(TypicalRun.id(accounts, 0), Map.of("Name", "No stamp moved"));
        return List.of("verify", "--deep", "--repair");
      }),
  PRIVACY_RULES(
      s -> {
        People people = new People(s, 4);
        people.protectAll();
        s.load();
        TypicalRun.editAndDelete(people.contacts);
        s.passDays(1);
        return List.of("sync");
      }),
  PRIVACY_NEW_RULE(
      s -> {
        People people = new People(s, 4);
        s.defaults.put("history", "true");
        s.load();
        people.protectAll();
        return List.of("sync");
      }),
  PRIVACY_NEW_KEY(
      s -> {
        new People(s, 4).protectAll();
        s.load();
        s.write("secrets/hash-key", "another key");
        s.syncFinding("new-hash-key");
        s.accept("Contact", "new-hash-key");
        return List.of("sync");
      }),
  ERASURE(
      s -> {
        People people = new People(s, 4);
        s.defaults.put("history", "true");
        s.load();
        return List.of("erase", "Contact", people.ids.get(0));
      }),
  ERASURE_WITH_RELATED_ROWS(
      s -> {
        Clinic clinic = new Clinic(s);
        String ann = clinic.contacts.insert(Map.of("Name", "Ann"));
        clinic.cases.insert(Map.of("ContactId", ann));
        s.top.put("objects", "[Contact, Case]");
        s.top.put("parallelism", "1");
        s.load();
        return List.of("erase", "Contact", ann, "--related", "--yes");
      }),
  SYNC_AFTER_AN_ERASURE(
      s -> {
        People people = new People(s, 4);
        s.load();
        s.json("erase", "Contact", people.ids.get(0)).exits(Exit.OK);
        TypicalRun.editAndDelete(people.contacts);
        return List.of("sync");
      }),
  FILES_FIRST_SYNC(
      s -> {
        new FilesOnDisk(s).upload(1);
        s.passHours(1);
        return List.of("sync", "--create-missing");
      }),
  FILES_REPLACED_AND_DELETED(
      s -> {
        FilesOnDisk files = new FilesOnDisk(s);
        List<String> ids = files.upload(2);
        s.defaults.put("history", "true");
        s.load();
        files.org.replace(ids.get(0), FileBody.of("New"));
        files.org.deleteDocument(files.org.documentOf(ids.get(1)));
        return List.of("sync");
      }),
  FILES_VERIFY_AND_REPAIR(
      s -> {
        FilesOnDisk files = new FilesOnDisk(s);
        String id = files.upload(1).get(0);
        s.load();
        s.write("my files/" + files.pathOf(id), "Damaged");
        return List.of("verify", "--deep", "--repair");
      }),
  FILES_ERASURE(
      s -> {
        List<String> ids = new FilesOnDisk(s).upload(2);
        s.load();
        return List.of("erase", "ContentVersion", ids.get(0));
      });

  private final Function<Scenario, List<String>> setUp;

  FeatureRun(Function<Scenario, List<String>> setUp) {
    this.setUp = setUp;
  }

  /** Fills the org, plays this run's past, and returns its command line. */
  public List<String> setUp(Scenario s) {
    return setUp.apply(s);
  }

  private static OrgObject accountsWithHistory(Scenario s) {
    OrgObject accounts = s.accounts("Due__c:date");
    s.insert(accounts, 4);
    s.defaults.put("history", "true");
    return accounts;
  }
}
