! An OpenACC program gives the libraries its arrays and a queue. It needs no -cuda.
! DEVICES: nvidia
! FLAGS: -cudalib=cublas,cufft
program main
  use openacc
  use cublas_v2
  use cufft
  implicit none
  integer, parameter :: n = 16
  real(8) :: signal(n, 2), norm
  complex(8) :: spectrum(n / 2 + 1, 2)
  type(cublasHandle) :: handle
  integer :: forward, backward, i, status

  status = cufftPlanMany(forward, 1, n, null(), 1, n, null(), 1, n / 2 + 1, CUFFT_D2Z, 2)
  status = status + cufftPlan1d(backward, n, CUFFT_Z2D, 2) + cublasCreate(handle)
  status = status + cufftSetStream(forward, acc_get_cuda_stream(1))
  status = status + cufftSetStream(backward, acc_get_cuda_stream(1))
  status = status + cublasSetStream(handle, acc_get_cuda_stream(1))
  !$acc data copyout(signal) create(spectrum)
  !$acc parallel loop async(1)
  do i = 1, n
    signal(i, 1) = 3 + cos(8 * atan(1d0) * (i - 1) / n)
    signal(i, 2) = 4
  end do
  !$acc host_data use_device(signal, spectrum)
  status = status + cufftExecD2Z(forward, signal, spectrum)
  !$acc end host_data
  !$acc kernels async(1)
  spectrum(2:, :) = 0
  !$acc end kernels
  !$acc host_data use_device(signal, spectrum)
  status = status + cufftExecZ2D(backward, spectrum, signal)
  status = status + cublasDscal(handle, 2 * n, 1d0 / n, signal, 1)
  status = status + cublasDnrm2(handle, 2, signal(5, 1), n, norm)
  !$acc end host_data
  !$acc wait(1)
  !$acc end data
  if (status /= 0 .or. cufftDestroy(forward) /= CUFFT_SUCCESS) error stop 1
  if (any(abs(signal(:, 1) - 3) > 1d-9) .or. abs(norm - 5) > 1d-9) error stop 2
end program
