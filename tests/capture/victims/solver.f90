module grid
contains
  subroutine relax()
    call sleep(3600)
  end subroutine
end module

program solver
  use grid
  call one_step()
contains
  subroutine one_step()
    call relax()
  end subroutine
end program
