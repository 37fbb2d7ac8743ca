import { expect, test } from 'vitest';
import { shortenKernelNames } from './short-names.ts';

const GROUP = 'main::{lambda(sycl::_V1::handler&)#1}::operator()(sycl::_V1::handler&) const';

test.each([
  [`${GROUP}::Inc`, 'Inc'],
  [`${GROUP}::Scale<Tile, 4>`, 'Scale<Tile>'],
  [`${GROUP}::{lambda(sycl::_V1::id<1>)#1}`, 'main_lambda'],
  ['app::solve(sycl::_V1::queue&)::{lambda(sycl::_V1::item<1, true>)#2}', 'solve_lambda'],
  [`sycl::_V1::detail::__pf_kernel_wrapper<${GROUP}::Inc>`, 'Inc'],
  [`sycl::_V1::detail::reduction::MainKrn<${GROUP}::Red, (sycl::_V1::detail::reduction::strategy)3>`, 'Red'],
])('the SYCL kernel %s is shown as %s', (name, short) => expect(shortenKernelNames([name]).get(name)).toBe(short));
