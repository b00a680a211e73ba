// Carries out an Act: tells the user, lets the job save its work, and then requeues or cancels.
#pragma once

#include <list>

#include "server/services.h"

namespace hangsight {

class Actions {
 public:
  using Done = std::function<void(event::Acted)>;

  // `notice_time` is for the notice to reach the job's output.
  Actions(Services& services, Duration notice_time) : services_(services), notice_time_(notice_time) {}

  void begin(order::Act act, Done done);

 private:
  struct Case {
    order::Act act;
    Done done;
    int attempts = 0;
    Subscription timer;
  };
  using Ticket = std::list<Case>::iterator;
  using Stage = void (Actions::*)(Ticket);

  void if_still_running(Ticket ticket, std::function<void(const Job&)> work, Duration pause, Stage next);
  void give_notice(Ticket ticket);
  void give_signal(Ticket ticket);
  void check(Ticket ticket);
  void check_after_signal(Ticket ticket);
  void resume(Ticket ticket);
  void strike(Ticket ticket);
  void go_on(Ticket ticket, Duration pause, Stage next);
  void end(Ticket ticket, Action done, std::string reason);

  Services& services_;
  Duration notice_time_;
  std::list<Case> cases_;
};

}  // namespace hangsight
