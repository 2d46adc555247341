#include "cli/job/stalls.h"

#include <algorithm>
#include <csignal>
#include <map>
#include <set>

#include "cli/job/member.h"
#include "cli/job/ranges.h"

namespace cudatrace {
namespace {

using How = Lateness::How;

using Group = std::vector<Member>;

struct Holdup {
  Lateness lateness;
  Group late;
  Group waiting;
};

Group those(const Group& members, const auto& matches) {
  Group found;
  std::ranges::copy_if(members, std::back_inserter(found), matches);
  return found;
}

std::uint64_t ms_between(double from, double to) {
  return static_cast<std::uint64_t>(std::clamp(to - from, 0.0, 1e9) * 1000);
}

std::uint64_t latest_number(const Member& member) { return member.last().number; }

std::string ranks_of(const Group& members) {
  std::set<int> ranks;
  for (const auto& member : members) {
    ranks.insert(member.rank);
  }
  return abridged(rank_ranges(ranks));
}

class StallFinder {
 public:
  StallFinder(const std::vector<Participant>& all, std::uint64_t least_ms)
      : least_ms_(least_ms), everyone_(members_of(all)) {
    for (auto member : everyone_) {
      for (std::size_t index = 0;
           member.activity != nullptr && index < member.activity->communicators.size(); ++index) {
        if (member.communicator = &member.activity->communicators[index];
            !member.communicator->latest.empty()) {
          communicators_[member.communicator->id].push_back(member);
        }
      }
    }
    for (const auto& [id, members] : communicators_) {
      const auto least = std::ranges::min(members, {}, latest_number).last().number;
      for (const auto& member : members) {
        if (latest_number(member) > least && member.may_wait_for(least + 1)) {
          ahead_.insert(member.who);
        }
      }
    }
  }

  std::vector<ProcessRecord> find(bool any_failed) {
    for (const auto& [id, members] : communicators_) {
      compare(members);
    }
    auto records = records_of_late_ranks();
    for (const auto& member : everyone_) {
      // The rank behind it may have been seen a moment earlier, and be about to count as late.
      constexpr std::uint64_t ms_between_looks = 500;
      const auto least_ms = least_ms_ + (ahead_.contains(member.who) ? ms_between_looks : 0);
      if (member.longest_call_ms() >= least_ms && !waiting_.contains(member.who) &&
          !late_.contains(member.who) && wait_is_news(member, any_failed)) {
        records.push_back(member.who->with_event(
            {.kind = EventKind::wait, .activity = *member.activity}, member.activity->time));
      }
    }
    return records;
  }

 private:
  std::vector<ProcessRecord> records_of_late_ranks() const {
    const auto roots_of = [&](const Holdup& holdup) {
      return those(holdup.late, [&](const Member& each) {
        return holdup.lateness.how == How::differs || !ahead_.contains(each.who);
      });
    };
    // Without a root they wait for each other, and all of that is the cause.
    const bool has_root =
        std::ranges::any_of(holdups_, [&](const Holdup& each) { return !roots_of(each).empty(); });
    std::set<std::string> named;
    std::vector<ProcessRecord> records;
    for (const auto& holdup : holdups_) {
      const auto late = has_root ? roots_of(holdup) : holdup.late;
      auto lateness = holdup.lateness;
      lateness.late = ranks_of(late);
      lateness.waiting = ranks_of(holdup.waiting);
      if (late.empty() || !named.insert(lateness.late).second ||
          std::ranges::any_of(late, [](const Member& each) { return each.who->has_cause; })) {
        continue;
      }
      const auto& first = late.front();
      Event event{.kind = EventKind::wait, .lateness = std::move(lateness)};
      event.activity = first.activity != nullptr ? std::optional(*first.activity) : std::nullopt;
      records.push_back(
          first.who->with_event(std::move(event), holdup.waiting.front().activity->time));
    }
    return records;
  }

  // One thread may wait while another ends the process. NCCL's watchdogs abort it for waiting.
  static bool wait_is_news(const Member& member, bool any_failed) {
    const auto& who = *member.who;
    if (who.may_be_running()) {
      return true;
    }
    const bool was_stopped =
        member.activity->stop_signal != 0 || who.signal == SIGKILL ||
        (who.ending != Ending::exit && who.ending != Ending::dismissed && !who.failed());
    return !any_failed && !who.exited_well() &&
           (was_stopped ||
            (who.ending == Ending::abort && !member.activity->communicators.empty()));
  }

  void compare(const Group& members) {
    const auto [least, most] = std::ranges::minmax(members, {}, latest_number);
    const auto count = least.last().number;
    if (count != most.last().number) {
      const auto is_behind = [&](const Member& each) { return each.last().number == count; };
      if (!look_for_other_collective(members, count)) {
        look_for_absent(those(members, is_behind), those(members, std::not_fn(is_behind)),
                        count + 1);
      }
      return;
    }
    const auto missing = missing_from(members);
    const auto has_count = [](const Member& each) { return each.activity != nullptr; };
    if (count == 0 && std::ranges::any_of(members, &Member::is_making_communicator)) {
      look_for_absent(those(missing, has_count), members, 0);
    }
    if (!look_for_other_collective(members, count) && !look_for_late_arrival(members)) {
      look_for_uncounted(those(missing, std::not_fn(has_count)), members);
    }
  }

  // Only a communicator of all the ranks, in the launcher's order, says who else belongs to it.
  Group missing_from(const Group& members) const {
    std::set<int> present;
    for (const auto& member : members) {
      if (member.communicator->rank != member.who->process.rank ||
          member.communicator->size != member.activity->world_size) {
        return {};
      }
      present.insert(member.rank);
    }
    return those(everyone_, [&](const Member& each) {
      return each.rank >= 0 && each.rank < members.front().communicator->size &&
             present.insert(each.rank).second;
    });
  }

  void look_for_absent(Group late, Group waiting, std::uint64_t number) {
    waiting = those(waiting, [&](const Member& each) { return each.may_wait_for(number); });
    // Such a rank waits for one that is out of sight, as on another host.
    late = those(late, [&](const Member& each) {
      return !each.is_stuck_in_nccl() || ahead_.contains(each.who);
    });
    if (late.empty() || waiting.empty()) {
      return;
    }

    const auto first = std::ranges::min(
        waiting, {}, [&](const Member& each) { return each.entered_at(each.numbered(number)); });
    const auto collective = first.numbered(number);
    const double gave_up_at = std::ranges::max(waiting, {}, &Member::seen_at).seen_at();
    const auto ms_late = [&](const Member& each) -> std::uint64_t {
      // A launcher stops the others soon after one rank has failed: that is no stall.
      constexpr double time_to_stop_the_rest = 10;
      if (each.who->failed() && gave_up_at - each.seen_at() < time_to_stop_the_rest &&
          std::ranges::none_of(waiting, [&](const Member& other) {
            return other.who->failed() && other.seen_at() < each.seen_at();
          })) {
        return 0;
      }
      return ms_between(first.entered_at(collective), has_exited(each, gave_up_at)
                                                          ? gave_up_at
                                                          : std::min(gave_up_at, each.seen_at()));
    };
    late = those(late, [&](const Member& each) { return ms_late(each) >= least_ms_; });
    if (!late.empty()) {
      add({.how = has_exited(late.front(), gave_up_at) ? How::exited : How::absent,
           .collective = collective,
           .ms = ms_late(late.front())},
          late, waiting);
    }
  }

  static bool has_exited(const Member& member, double by) {
    return member.activity->stop_signal == 0 && member.seen_at() < by &&
           (member.who->ending == Ending::exit || member.who->failed());
  }

  bool look_for_other_collective(const Group& members, std::uint64_t last_common) {
    const auto is_stuck = [&](const Member& each) {
      return each.longest_call_ms() >= least_ms_ || each.who->ending == Ending::abort;
    };
    if (std::ranges::none_of(members, is_stuck)) {
      return false;
    }
    for (const auto& own : members.front().communicator->latest) {
      std::map<std::pair<std::string, std::uint64_t>, Group> kinds;
      for (const auto& member : members) {
        const auto entered = member.numbered(own.number);
        if (own.number <= last_common && !entered.name.empty()) {
          kinds[{entered.name == "ncclBcast" ? "ncclBroadcast" : entered.name.str(),
                 entered.elements}]
              .push_back(member);
        }
      }
      if (kinds.size() > 1) {
        const auto [fewest, most] = std::ranges::minmax_element(
            kinds, {}, [](const auto& kind) { return kind.second.size(); });
        const auto collective = most->second.front().numbered(own.number);
        const auto instead = fewest->second.front().numbered(own.number);
        add({.how = How::differs,
             .collective = collective,
             .instead = instead,
             .ms = std::min(collective.ms_ago, instead.ms_ago)},
            fewest->second, most->second);
        return true;
      }
    }
    return false;
  }

  // PyTorch's watchdog aborts a while after its timeout, and the late rank may arrive in between.
  bool look_for_late_arrival(const Group& members) {
    const auto entered_at = [](const Member& each) { return each.entered_at(each.last()); };
    const auto first = std::ranges::min(members, {}, entered_at);
    const auto is_late = [&](const Member& each) {
      return ms_between(entered_at(first), entered_at(each)) >= least_ms_;
    };
    const auto late = those(members, is_late);
    const auto waiting = those(members, std::not_fn(is_late));
    if (late.empty() || first.last().number == 0 ||
        std::ranges::none_of(waiting, [](const Member& each) {
          return each.who->ending == Ending::abort && !each.who->has_cause &&
                 each.communicator->was_aborted;
        })) {
      return false;
    }
    add({.how = How::came_late,
         .collective = first.last(),
         .ms = ms_between(entered_at(first), entered_at(late.front()))},
        late, waiting);
    return true;
  }

  void look_for_uncounted(const Group& late, const Group& waiting) {
    const auto longest = std::ranges::max(waiting, {}, &Member::waited_ms);
    // If most left no count, they were only stopped before they could.
    if (!late.empty() && late.size() <= waiting.size() && longest.waited_ms() >= least_ms_ &&
        longest.who->ending == Ending::abort &&
        std::cmp_equal(late.size() + waiting.size(), longest.communicator->size)) {
      add({.how = How::uncounted, .collective = longest.last(), .ms = longest.waited_ms()}, late,
          waiting);
    }
  }

  void add(Lateness lateness, const Group& late, const Group& waiting) {
    for (const auto& member : waiting) {
      waiting_.insert(member.who);
      lateness.a_waiter_failed |= member.who->failed() && member.who->signal != SIGKILL &&
                                  member.activity->stop_signal == 0;
    }
    for (const auto& member : late) {
      late_.insert(member.who);
    }
    holdups_.push_back({std::move(lateness), late, waiting});
  }

  std::uint64_t least_ms_;
  Group everyone_;
  std::map<std::uint32_t, Group> communicators_;
  std::vector<Holdup> holdups_;
  std::set<const Participant*> ahead_;  // Of another rank, for however short a time
  std::set<const Participant*> waiting_;
  std::set<const Participant*> late_;
};

}  // namespace

std::vector<ProcessRecord> find_stalls(const std::vector<Participant>& all, std::uint64_t least_ms,
                                       bool any_failed) {
  return StallFinder(all, least_ms).find(any_failed);
}

}  // namespace cudatrace
